"""The model folder, length batching, and the one onnxruntime import."""
