#include "textflag.h"
#include "go_asm.h"

// func addPairsAVX(dst, pixels []float64, pairs []pair, sign float64)
TEXT ·addPairsAVX(SB), NOSPLIT, $0-80
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         pixels_base+24(FP), SI
	VBROADCASTSD sign+72(FP), Y0

eightValues:
	VMOVUPD (DI), Y1
	VMOVUPD 32(DI), Y2
	MOVQ    pairs_base+48(FP), R8
	MOVQ    pairs_len+56(FP), R9

onePair:
	MOVQ         pair_before(R8), AX
	MOVQ         pair_after(R8), BX
	VBROADCASTSD pair_weight(R8), Y3
	VMULPD       (SI)(AX*8), Y0, Y4
	VMULPD       32(SI)(AX*8), Y0, Y5
	VADDPD       (SI)(BX*8), Y4, Y4
	VADDPD       32(SI)(BX*8), Y5, Y5
	VMULPD       Y3, Y4, Y4
	VMULPD       Y3, Y5, Y5
	VADDPD       Y4, Y1, Y1
	VADDPD       Y5, Y2, Y2
	ADDQ         $pair__size, R8
	DECQ         R9
	JNZ          onePair

	VMOVUPD Y1, (DI)
	VMOVUPD Y2, 32(DI)
	ADDQ    $64, DI
	ADDQ    $64, SI
	SUBQ    $8, CX
	JNZ     eightValues

	VZEROUPPER
	RET
