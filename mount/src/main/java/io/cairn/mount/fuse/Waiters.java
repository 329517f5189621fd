package io.cairn.mount.fuse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/**
 * Finds out whether a waiting thread has been killed. The kernel holds it until its request is answered, and its
 * interrupt does not say which signal came, nor come again for a later one.
 */
final class Waiters {
    // Positions among the fields that follow the program's name; see proc_pid_stat(5).
    private static final int FLAGS = 6;
    private static final int PENDING_SIGNALS = 28;
    /** The thread is dying of a signal, and may be closing its files. */
    private static final long PF_SIGNALED = 0x400;
    /** The kernel adds this to every thread when a signal is fatal. */
    private static final long SIGKILL = 1 << 8;

    private static final int THREADS = 16;

    /** A check blocks while its thread is in execve(2), which may be waiting for the loop. */
    private final Executor checkers = Threads.pool("cairn-waiters", THREADS);

    private final Executor loop;

    Waiters(Executor loop) {
        this.loop = loop;
    }

    /** Runs the action on the loop if the call's thread has been killed. A call has one check at a time. */
    void ifKilled(Call call, Runnable action) {
        if (call.thread() != 0 && !call.watched) {
            call.watched = true;
            checkers.execute(() -> loop.execute(isKilled(call.thread()) ? action : () -> call.watched = false));
        }
    }

    private static boolean isKilled(int thread) {
        try {
            String stat = Files.readString(Path.of("/proc/%s/task/%s/stat".formatted(thread, thread)), ISO_8859_1);
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            return (Long.parseLong(fields[FLAGS]) & PF_SIGNALED) != 0
                    || (Long.parseLong(fields[PENDING_SIGNALS]) & SIGKILL) != 0;
        } catch (IOException unseen) {
            return false;
        }
    }
}
