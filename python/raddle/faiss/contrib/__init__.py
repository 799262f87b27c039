"""The one part of faiss.contrib that Raddle has is torch_utils."""
