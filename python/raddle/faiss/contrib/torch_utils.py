"""As in Faiss, importing this makes PyTorch's tensors on the CPU give tensors back. Those on a GPU always do."""

from .._core import Preferences

Preferences.gives_tensors = True
