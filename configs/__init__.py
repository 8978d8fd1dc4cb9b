"""The shipped training configs, installed as `joint_qe.configs`."""
