# The conda package, for CPUs. `make package` builds it with rattler-build.
package:
  name: cocktail
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  script:
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCOCKTAIL_PYTHON="$PYTHON" -DCOCKTAIL_PYTHON_DIR="${SP_DIR#"$PREFIX"/}"
    - cmake --build build -j "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - gxx_linux-64 15.*
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - pkg-config
  host:
    - libtorch 2.10.* cpu_mkl*
    - openmpi 5.*
    - hdf5 2.* nompi*
    - highfive 3.*
    - zlib
    - fftw 3.* nompi*
    - libsndfile 1.2.*
    - mpg123
    - libogg
    - soxr
    - libflite
    - yaml-cpp 0.8.*
    - nlohmann_json
    - libhwy
    - eigen
    - fmt
    - cli11
    - xxhash
    - icu
    - python 3.12.*
  run:
    - libtorch * cpu_mkl*
    - libflite
    - python
    - numpy
    - scipy
    - pandas
    - xarray
    - h5netcdf
    - h5py
    - matplotlib-base
    - jinja2
    - pyyaml

tests:
  - script:
      - cocktail --version
      - cocktail run "$PREFIX/share/cocktail/sweeps/demo.yaml" --out results
      - cocktail-report results/results.h5 --out report
      - test -s report/index.html

about:
  summary: Cocktail-party experiments as parameter sweeps over MPI
  # The code is under the MIT licence, and the program links FFTW.
  license: MIT AND GPL-2.0-or-later
  license_file: LICENSE
