package io.cairn.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.RecordAppender;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;

/**
 * A queue that is one file. Any number of producers append lines to it; each lands once and whole. A consumer follows
 * the file, and keeps its place in a second one, so that after a crash it repeats one job at most.
 *
 * <pre>
 * examples/run JobQueue consume /jobs &amp;
 * seq 5 | examples/run JobQueue produce /jobs
 * </pre>
 */
public final class JobQueue {
    private JobQueue() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 2 || !arguments[0].matches("produce|consume")) {
            System.err.println("Usage: JobQueue produce|consume PATH");
            System.exit(2);
        }
        try (Cairn cairn = Cairn.connect()) {
            if (arguments[0].equals("produce")) {
                produce(cairn, CairnPath.of(arguments[1]));
            } else {
                consume(cairn, CairnPath.of(arguments[1]));
            }
        }
    }

    private static void produce(Cairn cairn, CairnPath queue) throws IOException {
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (RecordAppender appender = cairn.appender(queue)) {
            for (String job = jobs.readLine(); job != null; job = jobs.readLine()) {
                appender.append((job + "\n").getBytes(UTF_8));
            }
        }
    }

    private static void consume(Cairn cairn, CairnPath queue) throws IOException {
        cairn.open(queue, Access.CREATE).close();
        try (CairnFile bookmark = cairn.open(CairnPath.of(queue + ".bookmark"), Access.CREATE)) {
            ByteBuffer place = ByteBuffer.allocate(Long.BYTES);
            bookmark.read(place, 0);
            long position = place.getLong(0);
            try (InputStream jobs = new BufferedInputStream(cairn.follow(queue, position))) {
                // Bytes are counted, not characters, so the place is right whatever a line holds.
                ByteArrayOutputStream job = new ByteArrayOutputStream();
                for (int next = jobs.read(); next >= 0; next = jobs.read()) {
                    position++;
                    if (next != '\n') {
                        job.write(next);
                        continue;
                    }
                    System.out.println("Doing " + job.toString(UTF_8));
                    job.reset();
                    bookmark.write(place.clear().putLong(0, position), 0);
                    bookmark.sync();
                }
            }
        }
    }
}
