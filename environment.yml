# QGIS and everything that Shelf Sea needs to run and to be tested. tools/run builds it.
name: shelfsea
channels:
  - conda-forge
dependencies:
  - python=3.11
  - qgis=3.44
  - sqlite>=3.50 # Older ones solve, and then QGIS fails to start.
  - numpy>=1.26,<3
  - scipy>=1.11,<2
  - pandas>=2.1,<4
  - xarray>=2025.1
  - cftime>=1.6,<2
  - h5netcdf>=1.3,<2
  - h5py>=3.10,<4
  - rasterio>=1.4,<2
  - pyproj>=3.6,<4
  - shapely>=2,<3
  - geopandas-base>=1,<2
  - pyogrio>=0.8,<1
  - charset-normalizer>=3,<4
  - scikit-learn>=1.4,<2
  - joblib>=1.3,<2
  - threadpoolctl>=3.2,<4
  - numba>=0.60,<1
  - networkx>=3.2,<4
  - matplotlib-base>=3.8,<4
  - jinja2>=3.1,<4
  - psutil>=5.9
  - gsw>=3.6,<4
  - distributed>=2025.1 # Optional: only for running on a cluster.
  - zarr>=2.18 # Optional: only for Zarr stores.
  # Development
  - pytest>=8,<10
  - pytest-xdist>=3,<4
  - hypothesis>=6.100,<7
  - ruff>=0.12,<1
  - bandit>=1.8,<2
  - mypy>=1.15,<3
  - babel>=2.14,<3
  - pip
  - pip:
      - tigramite>=5.2.10,<5.3
      - qgis-stubs
      - PyQt5-stubs
      - PyQt6 # The widgets are tried under it, for QGIS 4.
