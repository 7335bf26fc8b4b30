"""The QDA wrapper."""

from mixatlas.selection.experts.gaussian import GaussianWrapper


class QuadraticDiscriminant(GaussianWrapper):
    """Gaussian classes with a covariance for each class."""

    label = "QDA"
    shared_covariance = False


EXPERT = QuadraticDiscriminant
