package train

import "github.com/gomlx/gomlx/core/graph"

// featureDiscriminatorNet starts the names of the feature discriminator's weights. They learn with the tissue discriminator's.
const featureDiscriminatorNet = tissueDiscriminatorNet + "/features"

// featureDiscriminator is a discriminator on the lesion branch's encoder, which it leaves as it is, after Kumari et al.,
// "Ensembling Off-the-shelf Models for GAN Training" (2022). It sees shapes and textures that a small PatchGAN misses, but only in luma.
func featureDiscriminator(l graphLayers, s Settings, picture node) node {
	const width, slope = 64, 0.2
	features := encode[node](l, s.Encoder, lesionNet, shrink[node](l, s, luma(picture)), nil, s.maskSize()/tokenCell)
	x := l.stack(features[(len(features)-1)/3], features[len(features)-1])
	x = l.relu(l.conv(featureDiscriminatorNet+"/in", x, pointwise(width)), slope)
	return l.conv(featureDiscriminatorNet+"/head", x, pointwise(1))
}

// featureDiscriminatorLoss is discriminatorLoss for featureDiscriminator.
func (c translation) featureDiscriminatorLoss(l graphLayers, genuine, fake node) node {
	judge := func(picture node, verdict float64) node {
		return adversarialLoss(c.settings.Adversarial, featureDiscriminator(l, c.settings, picture), verdict)
	}
	return graph.MulScalar(graph.Add(judge(genuine, 1), judge(fake, 0)), 0.5)
}
