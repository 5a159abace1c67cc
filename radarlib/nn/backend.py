"""TensorFlow, set up for many small runs: quiet, and on one thread so that results repeat."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # convolutions train twice as fast

import tensorflow as tf

from radarlib.nn.ops import Ops

tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)

TENSORFLOW = Ops(
    relu=tf.nn.relu,
    tanh=tf.tanh,
    reshape=tf.reshape,
    transpose=tf.transpose,
    concat=tf.concat,
    split=lambda x, sizes: tf.split(x, sizes, axis=-1),
    unstack=tf.unstack,
    max=lambda x, axis: tf.reduce_max(x, axis=axis, keepdims=True),
    softmax=tf.nn.softmax,
    conv=lambda x, kernel, stride: tf.nn.conv2d(x, kernel, stride, "SAME"),
)

__all__ = ["TENSORFLOW", "tf"]
