import pytest
import rasterio
from affine import Affine

PARTS = {"MUD": "mud", "SAND": "sand", "GRAVEL": "gravel"}


@pytest.fixture(scope="session")
def rasters(example):
    return [example / "bathymetry.tif", example / "bed_stress.tif"]


@pytest.fixture(scope="session")
def inputs(example, rasters):
    """The parameters that train a small model on the example sea."""
    return {"INPUT": example / "samples.geojson", **PARTS, "PREDICTORS": rasters, "TREES": 30}


@pytest.fixture(scope="session")
def model(run, inputs, tmp_path_factory):
    return run("sedimenttrain", **inputs, OUTPUT=tmp_path_factory.mktemp("model") / "m.npz")[
        "OUTPUT"
    ]


@pytest.fixture
def save(tmp_path):
    """`save("name.tif", image)`: by default 100 m cells in UTM; or on the grid of `like`."""

    def save(name, image, like=None, descriptions=None, **options):
        profile = {"crs": "EPSG:32631", "transform": Affine(100, 0, 5e5, 0, -100, 6e6)}
        if like:
            with rasterio.open(like) as other:
                profile = {"crs": other.crs, "transform": other.transform}
        bands = image.reshape(-1, *image.shape[-2:])
        (count, height, width), path = bands.shape, tmp_path / name
        path.parent.mkdir(exist_ok=True)
        profile |= {"count": count, "height": height, "width": width, "dtype": image.dtype}
        with rasterio.open(path, "w", driver="GTiff", **profile | options) as dataset:
            dataset.write(bands)
            if descriptions:
                dataset.descriptions = descriptions
        return path

    return save
