# A plain dense net on the whole window.
models:
  mlp: {use: mlp/mlp}
