"""The models and their settings. These need no SciPy, so the window can offer them before it has loaded."""

from dataclasses import dataclass

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_


class Model(Choice):
    AUTO = "auto", N_("Default")
    BPNN = "bpnn", N_("Neural network")
    NO_CHANGE = "no-change", N_("No change")
    LINE = "line", N_("7-day line")


class Estimator(Choice):
    AUTO = "auto", N_("Default")
    BP = "bp", N_("BP")
    SVM = "svm", N_("SVM")
    BP_SVM = "bp-svm", N_("BP-SVM")


class Training(Choice):
    LEVENBERG_MARQUARDT = "lm", N_("Levenberg-Marquardt")
    GRADIENT_DESCENT = "gd", N_("gradient descent")


@dataclass(frozen=True)
class Design:
    """A BP network. The defaults are those of the daily settlement network."""

    hidden: int = 15
    training: Training = Training.LEVENBERG_MARQUARDT
    epochs: int = 200
    tolerance: float = 1e-5  # mean squared error, in scaled units
    learning_rate: float = 0.1  # for gradient descent
    sigmoid_output: bool = False  # as its equation 6; a linear output can pass the values seen
    seed: int = 0


@dataclass(frozen=True)
class PaperSettings:
    design: Design = Design()
    past_days: int = 3
    seeds: int = 3  # networks trained for each size in the sweep of hidden neurons; the paper has 500


class Study(Choice):
    """The daily settlement network's first, then BP-SVM's."""

    FORECAST = "forecast", N_("Its forecast beside the default")
    REPLAY = "replay", N_("Replayed against the other models")
    HIDDEN_SIZE = "hidden_size", N_("Hidden neurons, by equation 14")
    HIDDEN_SWEEP = "hidden_sweep", N_("Hidden neurons, 1 to 30")
    PAST_READINGS = "past_readings", N_("Number of past readings")
    HELD_OUT = "held_out", N_("A held-out column of points")
    TRAINING_SIZE = "training_size", N_("Size of the training set")
    INPUT_GROUPS = "input_groups", N_("Leaving out each input group")
    ZONES = "zones", N_("Strong and weak influence zones")
    LEARNERS = "learners", N_("Against SVM, random forest and decision tree")
    FILL_GAP = "fill_gap", N_("Fill a point's gaps")
    VALIDATION = "validation", N_("Measured and estimated")
    VARIABLES = "variables", N_("Its seven input variables")
    SIMULATION = "simulation", N_("From a numerical model's pairs")

    @property
    def is_of_network(self) -> bool:
        return self.rank < Study.FILL_GAP.rank


class Kernel(Choice):
    """BP-SVM's Table 1."""

    RBF = "rbf", N_("RBF kernel")
    LINEAR = "linear", N_("Linear kernel")
    POLYNOMIAL = "polynomial", N_("Polynomial kernel")
    LAPLACIAN = "laplacian", N_("Laplacian kernel")
    SIGMOID = "sigmoid", N_("Sigmoid kernel")


class Scaling(Choice):
    MIN_MAX = "min_max", N_("Min-max")
    CONTROL_VALUES = "control_values", N_("By control values")


class Output(Choice):
    """What BP-SVM estimates of a structure."""

    GREATEST = "greatest", N_("Greatest movement")
    TILT = "tilt", N_("Tilt")


class Split(Choice):
    IN_TIME = "in_time", N_("Split in time")
    RANDOM = "random", N_("Split at random")


@dataclass(frozen=True)
class IndirectSettings:
    """The defaults are those of the BP-SVM paper."""

    kernel: Kernel = Kernel.RBF
    scaling: Scaling = Scaling.MIN_MAX
    design: Design = Design(hidden=11, training=Training.GRADIENT_DESCENT, tolerance=1e-3)
