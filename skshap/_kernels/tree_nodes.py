"""The flat tree format of the kernels."""
