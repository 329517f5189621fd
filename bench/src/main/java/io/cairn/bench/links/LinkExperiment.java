package io.cairn.bench.links;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.bench.links.ShapedNetwork.Machine;
import io.cairn.bench.options.Selection;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Contents;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The Google File System paper's experiment: more and more clients on links of 100 Mbit/s, against a cluster set up as the guide says. */
public final class LinkExperiment {
    private static final Duration WARM_UP = Duration.ofSeconds(15);
    private static final int FILES_TO_READ_PER_NODE = 12;
    private static final List<String> SMALL_JVM = List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

    private record Client(PrintStream orders, BufferedReader answers) {
        double awaitMebibytes() throws IOException {
            String line = answers.readLine();
            if (line == null) {
                throw new IOException("a client failed, as shown above. Run with --keep to see the servers' logs.");
            }
            return Double.parseDouble(line);
        }
    }

    private final Path repository;
    private final Site site;
    private final int size;
    private final List<Client> clients = new ArrayList<>();
    private final List<String> written = new ArrayList<>();
    private int files;

    /** The size is the number of nodes, and of clients. */
    public LinkExperiment(Path repository, Site site, int size) {
        this.repository = repository;
        this.site = site;
        this.size = size;
    }

    /** The policy is options of {@code cairn policy} for the root, if any. */
    public LinkReport run(Duration time, List<String> policy, List<String> only)
            throws IOException, InterruptedException {
        Selection selection = new Selection(
                only, Stream.of(LinkWork.values()).map(LinkWork::id).toList());
        ShapedNetwork network = new ShapedNetwork(site);
        Machine founder = startNodes(network);
        if (!policy.isEmpty()) {
            site.run("policy", cairn(founder, "policy / " + String.join(" ", policy)));
        }
        startClients(network, founder.home().resolve("credential"));
        LinkReport report = new LinkReport(size);
        for (LinkWork work : LinkWork.values()) {
            if (!selection.has(work.id())) {
                continue;
            }
            if (work == LinkWork.READ) {
                writeFilesToRead();
            }
            measure(work, size, WARM_UP);
            for (int count : counts()) {
                double rate = measure(work, count, time);
                System.err.printf("  %-22s %2d clients %8.1f MB/s%n", work.title, count, rate);
                report.add(work, count, rate);
            }
        }
        return report;
    }

    /** Many small ones, so that each node holds about as much, as it does of the paper's 320 GB. */
    private void writeFilesToRead() throws IOException {
        written.clear();
        for (int pass = 0; pass < FILES_TO_READ_PER_NODE; pass++) {
            measure(LinkWork.WRITE, size, Duration.ZERO);
        }
    }

    private int[] counts() {
        return IntStream.concat(IntStream.iterate(1, count -> count < size, count -> 2 * count), IntStream.of(size))
                .toArray();
    }

    private Machine startNodes(ShapedNetwork network) throws IOException, InterruptedException {
        System.err.println("Starting " + size + " nodes");
        Machine founder = network.add("node1");
        site.run("init", cairn(founder, "init", "--disk", diskOf(founder)));
        site.start(founder.name(), cairn(founder, "node run"));
        site.run("invite", cairn(founder, "invite --count " + (size - 1)));
        List<String> tokens =
                site.output("invite").filter(line -> line.matches("\\S{40,}")).toList();
        for (int number = 2; number <= size; number++) {
            Machine node = network.add("node" + number);
            site.start(node.name(), cairn(node, "node run --join " + tokens.get(number - 2), "--disk", diskOf(node)));
            site.awaitLog(node.name(), "Running", 1);
        }
        site.run("status", cairn(founder, "status --wait --timeout 4m"));
        return founder;
    }

    private void startClients(ShapedNetwork network, Path credential) throws IOException, InterruptedException {
        System.err.println("Starting " + size + " clients");
        for (int number = 1; number <= size; number++) {
            Process process = network.add("client" + number)
                    .command(Site.java(SMALL_JVM, Site.program(LinkClient.class, credential.toString())))
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            clients.add(
                    new Client(new PrintStream(process.getOutputStream(), true, UTF_8), process.inputReader(UTF_8)));
            clients.getLast().awaitMebibytes();
        }
    }

    /** In MB/s. As in the paper, the time runs until the last client has finished. */
    private double measure(LinkWork work, int count, Duration time) throws IOException {
        String shared = newPath();
        long start = System.nanoTime();
        for (Client client : clients.subList(0, count)) {
            String paths = switch (work) {
                case WRITE -> {
                    written.add(newPath());
                    yield written.getLast();
                }
                case READ -> String.join(",", written);
                case APPEND -> shared;
            };
            client.orders().println(work + " " + time + " " + paths);
        }
        double mebibytes = 0;
        for (Client client : clients.subList(0, count)) {
            mebibytes += client.awaitMebibytes();
        }
        return mebibytes * Contents.BLOCK * 1e3 / (System.nanoTime() - start);
    }

    private String newPath() {
        return "/file" + files++;
    }

    private static String diskOf(Machine node) throws IOException {
        return Files.createDirectory(node.home().resolveSibling(node.name() + "-disk"))
                .toString();
    }

    private ProcessBuilder cairn(Machine machine, String words, String... more) {
        List<String> command =
                new ArrayList<>(List.of(repository.resolve("cairn").toString()));
        command.addAll(List.of(words.split(" ")));
        command.addAll(List.of(more));
        return machine.command(command);
    }
}
