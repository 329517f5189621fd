package io.cairn.client.nio;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The channels of one file system. A program that exits without closing a local file loses nothing, so these are forced
 * when the JVM exits. They stay open then, for the program's own shutdown hooks.
 */
final class OpenChannels implements Closeable {
    private final Set<FileChannel> channels = ConcurrentHashMap.newKeySet();
    private final Thread atExit = new Thread(this::forceAll, "cairn-exit");

    OpenChannels() {
        unlessExiting(() -> Runtime.getRuntime().addShutdownHook(atExit));
    }

    void add(FileChannel channel) {
        channels.add(channel);
    }

    void remove(FileChannel channel) {
        channels.remove(channel);
    }

    @Override
    public void close() throws IOException {
        unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(atExit));
        forEach(FileChannel::close);
    }

    private void forceAll() {
        try {
            forEach(channel -> channel.force(true));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot save a file that was left open", e);
        }
    }

    private interface Step {
        void take(FileChannel channel) throws IOException;
    }

    /** Goes on after a failure, and throws the first. */
    private void forEach(Step step) throws IOException {
        IOException first = null;
        for (FileChannel channel : channels) {
            try {
                step.take(channel);
            } catch (IOException e) {
                boolean closedMeanwhile = e instanceof ClosedChannelException;
                first = first == null && !closedMeanwhile ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    private static void unlessExiting(Runnable changeHooks) {
        try {
            changeHooks.run();
        } catch (IllegalStateException exiting) {
            // The hooks have started, so there is none to add or to take back.
        }
    }
}
