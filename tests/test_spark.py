"""The Spark recipe, on a local session. Set SKSHAP_TEST_SPARK=1; it needs Java."""

import os
import sys

import pandas as pd
import pytest

from skshap import Explainer
from tests import naive
from tests.inspection.models import FOREST, behind_steps
from tests.models.whole import table

pytestmark = [
    pytest.mark.skipif(
        os.environ.get("SKSHAP_TEST_SPARK") != "1", reason="SKSHAP_TEST_SPARK is not 1"
    ),
    pytest.mark.filterwarnings("ignore:::pyspark"),
]


@pytest.fixture
def spark(monkeypatch, tmp_path):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "20",
    }
    with (
        SparkSession.builder.master("local[2]")
        .config(map=options)
        .getOrCreate() as spark
    ):
        yield spark


def explain_on_spark(explainer, rows, key):
    """Give a Spark DataFrame of the column ``key`` and each row's SHAP values."""
    from pyspark.sql.types import DoubleType, StructField, StructType

    names = list(explainer.get_feature_names_out())
    fields = [StructField(name, DoubleType()) for name in names]
    shipped = rows.sparkSession.sparkContext.broadcast(explainer)

    def explain(batches):
        for batch in batches:
            values = pd.DataFrame(shipped.value.transform(batch), columns=names)
            yield values.assign(**{key: batch[key]})

    return rows.mapInPandas(explain, StructType([rows.schema[key], *fields]))


def test_map_in_pandas_gives_the_local_values(spark):
    X, y = table()
    explainer = Explainer(behind_steps(FOREST), n_jobs=1).fit(X, y)
    records = X.assign(id=range(len(X))).astype(object)
    records = records.where(records.notna(), None)
    rows = spark.createDataFrame(records.values.tolist(), list(records)).repartition(3)
    values = explain_on_spark(explainer, rows, "id").toPandas().sort_values("id")
    naive.assert_close(values[list(X)], explainer.transform(X), 1e-12)
