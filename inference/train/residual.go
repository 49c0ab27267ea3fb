package train

// residual is a generator that adds a correction to its input, and so keeps the input's speckle and anatomy unless it has
// cause not to. It enlarges by interpolation, since shuffling channels into pixels draws checkerboards.
func residual[T any](l layers[T], name string, x T, channels int) T {
	const fold, fineWidth, slope = 2, 12, 0.2
	biased := func(channels int) convSpec {
		spec := plain3x3(channels)
		spec.bias = true
		return spec
	}
	context := uNet(l, instanceUnit[T], name, l.fold(x, fold), []level{{24, 0}, {32, 0}, {48, 1}, {64, 1}, {64, 1}})
	context = l.enlarge(l.conv(name+"/context", context, pointwise(fineWidth)), fold)
	fine := l.relu(l.add(context, l.conv(name+"/detail", x, plain3x3(fineWidth))), slope)
	fine = l.relu(l.conv(name+"/fine", fine, biased(fineWidth)), slope)
	drawn := l.tanh(l.add(x, l.conv(name+"/head", fine, biased(channels))))
	// Black stays black, so the outline of the sector is not learned, and any other will do.
	const steepness = 60
	lit := l.tanh(l.affine(x, steepness, steepness))
	return l.affine(l.mul(l.affine(drawn, 1, 1), lit), 1, -1)
}
