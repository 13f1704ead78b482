import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

matplotlib.use("agg")


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure()).figure.subplots()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")
