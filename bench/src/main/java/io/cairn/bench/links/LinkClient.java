package io.cairn.bench.links;

import static io.cairn.cli.bench.Contents.BLOCK;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.cli.bench.Contents;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.RecordAppender;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/** One client machine of the {@link LinkExperiment}. Each line of its input is work, a time and paths; it answers with the MiB moved. */
record LinkClient(Cairn cairn, Map<String, CairnFile> opened) {
    private static final int LEAST_BLOCKS = 4;
    private static final int RECORD = 256 << 10;
    private static final int RECORDS_IN_FLIGHT = 8;

    static void main(String[] arguments) throws IOException {
        ClientOptions options = ClientOptions.defaults().withCredential(Path.of(arguments[0]));
        try (Cairn cairn = Cairn.connect(options.withCaching(false))) {
            LinkClient client = new LinkClient(cairn, new HashMap<>());
            System.out.println(0);
            for (Scanner in = new Scanner(System.in, UTF_8); in.hasNext(); ) {
                LinkWork work = LinkWork.valueOf(in.next());
                long deadline = System.nanoTime() + Duration.parse(in.next()).toNanos();
                List<String> paths = List.of(in.next().split(","));
                System.out.println(
                        switch (work) {
                            case READ -> client.read(paths, deadline);
                            case WRITE -> client.write(paths.getFirst(), deadline);
                            case APPEND -> client.append(paths.getFirst(), deadline);
                        });
            }
        }
    }

    /** Random files, one at a time. They stay open, so that only the warm-up pays for opening them. */
    private double read(List<String> paths, long deadline) throws IOException {
        for (String path : paths) {
            if (!opened.containsKey(path)) {
                opened.put(path, cairn.open(CairnPath.of(path), Access.READ));
            }
        }
        ByteBuffer whole = ByteBuffer.allocate(LEAST_BLOCKS * BLOCK);
        long blocks = 0;
        for (; System.nanoTime() - deadline < 0; blocks += LEAST_BLOCKS) {
            String path = paths.get(ThreadLocalRandom.current().nextInt(paths.size()));
            Objects.requireNonNull(opened.get(path)).read(whole.clear(), 0);
            new Contents(path).verify(whole.array(), 0, BLOCK);
        }
        return blocks;
    }

    private double write(String path, long deadline) throws IOException {
        Contents contents = new Contents(path);
        byte[] block = Contents.newBuffer(BLOCK);
        long blocks = 0;
        try (CairnOutputStream out = cairn.create(CairnPath.of(path))) {
            for (; blocks < LEAST_BLOCKS || System.nanoTime() - deadline < 0; blocks++) {
                out.write(contents.stamp(block, blocks * BLOCK));
            }
        }
        return blocks;
    }

    private double append(String path, long deadline) throws IOException {
        byte[] record = Contents.newBuffer(RECORD);
        Queue<CompletableFuture<Long>> inFlight = new ArrayDeque<>();
        long records = 0;
        try (RecordAppender out = cairn.appender(CairnPath.of(path))) {
            for (; System.nanoTime() - deadline < 0; records++) {
                if (inFlight.size() == RECORDS_IN_FLIGHT) {
                    inFlight.remove().join();
                }
                inFlight.add(out.appendAsync(record));
            }
            inFlight.forEach(CompletableFuture::join);
        }
        return (double) records * RECORD / BLOCK;
    }
}
