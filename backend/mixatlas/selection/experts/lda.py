"""The LDA wrapper."""

from mixatlas.selection.experts.gaussian import GaussianWrapper


class LinearDiscriminant(GaussianWrapper):
    """Gaussian classes with one covariance for all classes."""

    label = "LDA"
    shared_covariance = True


EXPERT = LinearDiscriminant
