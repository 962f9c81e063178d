"""An export fills in its own values. An `if` about these alone gives way to one branch."""

SEED = 0
EPOCHS = 10
REPEATS = 1  # passes through the training set in one epoch
BATCH_SIZE = 256
LEARNING_RATE = 0.003
RATE_CHANGES: dict[int, float] = {}  # from this step on, this learning rate
LAST_STEP = 0  # the run went no further
INIT_SCALE = 1.0  # the first weights' deviation is this / sqrt(inputs of the layer)
INIT_BETA = 0.0  # where a normalisation's shift starts
MEMBERS = 1  # networks side by side
WEIGHT_DECAY = 0.0  # each step shrinks the weights by this times the learning rate
L1 = 0.0  # times the sum of |w| is added to the loss
DROPOUT = 0.0
LABEL_SMOOTHING = 0.0  # this share of each target is spread over all classes
LABEL_NOISE = 0.0  # this share of the training labels is drawn at random
MIXUP = 0.0
WARP = 0.0  # how strongly writing is warped
SHIFT = 0  # by how many pixels a photo may be moved
CLASSES = 10
DATA_FILE = "train-data.npz"
MODEL_FILE = "train-model.npz"
SCORE = "accuracy"

# These only choose between branches.
METRIC = "accuracy"
LOSS = "cross-entropy"
OPTIMISER = "adamw"
SCHEDULE = "constant"
CONSTRAINT = ""
GATE = False
BALANCE = False
IS_PICTURES = False
MIRROR = False
SYNTHETIC = False
WHITENING = False
START_FROM = False
KEEPS_BEST = True
EXERCISE = False
