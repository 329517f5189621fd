package io.cairn.bench.contender;

import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Spark and Hadoop's own programs, on Java 17 and with Cairn's jar. Their jobs run on this machine, on loopback. */
public final class HadoopTools {
    /** What {@code spark-submit} would open. */
    private static final List<String> OPENED =
            List.of("java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar");

    private final Path repository;
    private final Path java17;

    public HadoopTools(Path repository, Path java17) {
        this.repository = repository;
        this.java17 = java17;
    }

    /** Builds Cairn's jar and the Spark job, and fetches the programs. */
    void install(Site site) throws IOException, InterruptedException {
        site.run("build", maven(repository, "-pl", "hadoop,examples", "-am", "-Dmaven.test.skip=true", "package"));
        site.run("fetch", maven(repository.resolve("bench/tools")));
    }

    public static ProcessBuilder maven(Path project, String... arguments) {
        ProcessBuilder maven = new ProcessBuilder("mvn", "--batch-mode", "--quiet").directory(project.toFile());
        maven.command().addAll(List.of(arguments));
        return maven;
    }

    String classPath(Path configuration) {
        return configuration + ":" + sparkHome().resolve("jars/*") + ":" + cairnJar();
    }

    /** A program that takes Hadoop's generic options. Its MapReduce job runs in its own process. */
    public ProcessBuilder tool(Site site, Path configuration, String mainClass, String... arguments) {
        ProcessBuilder tool = java(site, configuration, mainClass);
        tool.command().add("-Dhadoop.tmp.dir=" + site.directory().resolve("tmp"));
        tool.command()
                .add("-Dmapreduce.jobtracker.staging.root.dir="
                        + site.directory().resolve("staging"));
        tool.command().add("-Dmapreduce.client.completion.pollinterval=100");
        tool.command().addAll(List.of(arguments));
        return tool;
    }

    /** The example job, with two executors in processes of their own. No task gets a second try. */
    public ProcessBuilder sparkSales(Site site, Path configuration, String directory, long rows) {
        ProcessBuilder spark = java(site, configuration, "org.apache.spark.deploy.SparkSubmit");
        for (String setting : List.of(
                "spark.master=local-cluster[2,1,1024]",
                "spark.executor.extraClassPath=" + cairnJar(),
                "spark.local.dir=" + site.directory(),
                "spark.sql.shuffle.partitions=2",
                "spark.task.maxFailures=1",
                "spark.ui.enabled=false")) {
            spark.command().addAll(List.of("--conf", setting));
        }
        String job = repository.resolve("examples/target/cairn-examples.jar").toString();
        spark.command().addAll(List.of("--class", "io.cairn.examples.SparkSales", job, directory, Long.toString(rows)));
        spark.environment()
                .putAll(Map.of(
                        "JAVA_HOME", java17.toString(),
                        "SPARK_HOME", sparkHome().toString(),
                        "SPARK_SCALA_VERSION", "2.13",
                        "SPARK_LOCAL_IP", "127.0.0.1",
                        "SPARK_LOCAL_HOSTNAME", "localhost"));
        return spark;
    }

    private ProcessBuilder java(Site site, Path configuration, String mainClass) {
        List<String> command =
                new ArrayList<>(List.of(java17.resolve("bin/java").toString(), "-Xmx1g"));
        OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(List.of("-Dsite=" + site.directory(), "-Djava.io.tmpdir=" + site.directory()));
        command.addAll(List.of("-Dready=WARN", "-cp", classPath(configuration), mainClass));
        return new ProcessBuilder(command).directory(site.directory().toFile());
    }

    private Path sparkHome() {
        return repository.resolve("bench/tools/target");
    }

    private Path cairnJar() {
        return repository.resolve("hadoop/target/cairn-hadoop.jar");
    }
}
