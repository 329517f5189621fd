package io.cairn.system.fault.rig;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.RecordAppender;
import io.cairn.system.fault.history.Ledger;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Writes records to a file until it is killed or a call fails, and prints the value and offset of each durable one. */
final class WriterMain {
    private static final int LONGEST_REST_MILLIS = 100;

    private WriterMain() {}

    /** The credential, the file, the first value, and how many threads append, or 0 for one that writes and syncs. */
    public static void main(String[] arguments) throws IOException {
        Cairn cairn = Cairn.connect(ClientOptions.defaults().withCredential(Path.of(arguments[0])));
        CairnPath path = CairnPath.of(arguments[1]);
        AtomicLong values = new AtomicLong(Long.parseLong(arguments[2]));
        int appenders = Integer.parseInt(arguments[3]);
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        if (appenders == 0) {
            writeAlone(cairn.open(path, Access.CREATE), values);
        }
        for (int i = 0; i < appenders; i++) {
            RecordAppender appender = cairn.appender(path);
            Thread.ofPlatform().start(() -> append(appender, values));
        }
    }

    private static void writeAlone(CairnFile file, AtomicLong values) throws IOException {
        file.lock(0, Long.MAX_VALUE, false);
        for (long offset = 0; ; ) {
            long value = values.getAndIncrement();
            byte[] record = Ledger.record(value);
            file.write(ByteBuffer.wrap(record), offset);
            file.sync();
            System.out.println(value + " " + offset);
            offset += record.length;
        }
    }

    private static void append(RecordAppender appender, AtomicLong values) {
        try {
            while (true) {
                long value = values.getAndIncrement();
                System.out.println(value + " " + appender.append(Ledger.record(value)));
                Thread.sleep(ThreadLocalRandom.current().nextInt(LONGEST_REST_MILLIS));
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
