# The second MPI, which `make test-cluster` also builds against.
name: cocktail-mpich
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mpich=5
