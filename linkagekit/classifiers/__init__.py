"""Models that turn the features of a pair into the probability that it is a match."""

from linkagekit.classifiers._boosting import GradientBoosting
from linkagekit.classifiers._context import Context
from linkagekit.classifiers._fellegi_sunter import FellegiSunter, LookAlike
from linkagekit.classifiers._forest import RandomForest
from linkagekit.classifiers._net import NeuralNet
from linkagekit.classifiers._protocol import Classifier
from linkagekit.classifiers._rules import Rules
from linkagekit.classifiers._svm import SVM

__all__ = [
    "SVM",
    "Classifier",
    "Context",
    "FellegiSunter",
    "GradientBoosting",
    "LookAlike",
    "NeuralNet",
    "RandomForest",
    "Rules",
]
