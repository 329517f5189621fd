package io.cairn.examples;

import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Writes made-up sales as partitioned Parquet, and queries them. Nothing here knows of Cairn but the URI that it is
 * given, such as {@code cairn:///sales}. The second argument is the number of rows.
 */
public final class SparkSales {
    private static final int TASKS = 8;

    private SparkSales() {}

    public static void main(String[] arguments) {
        if (arguments.length != 2) {
            System.err.println("Usage: SparkSales NEW_DIRECTORY ROWS");
            System.exit(2);
        }
        SparkSession spark = SparkSession.builder().appName("sales").getOrCreate();
        spark.range(TASKS).count(); // Waits for the executors, so that their start is not timed.

        long start = System.nanoTime();
        spark.range(0, Long.parseLong(arguments[1]), 1, TASKS)
                .selectExpr("id", "id % 4 AS region", "pmod(hash(id), 10000) AS cents", "md5(string(id)) AS receipt")
                .write()
                .partitionBy("region")
                .parquet(arguments[0]);

        spark.read().parquet(arguments[0]).createOrReplaceTempView("sales");
        String query = "SELECT region, count(*), sum(cents), bit_xor(xxhash64(id, receipt)) FROM sales"
                + " GROUP BY region ORDER BY region";
        for (Row row : spark.sql(query).collectAsList()) {
            System.out.println("Result: " + row);
        }
        System.out.println("Seconds: " + (System.nanoTime() - start) / 1e9);
        spark.stop();
    }
}
