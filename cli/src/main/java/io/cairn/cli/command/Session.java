package io.cairn.cli.command;

import io.cairn.cli.console.Console;
import io.cairn.cli.console.Errors;
import io.cairn.cli.local.LocalCluster;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.Caller;
import io.cairn.client.ClientOptions;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One run of a command: its connection, its failures so far, and what to undo if a signal ends it. */
public final class Session implements AutoCloseable {
    /** Ctrl-C also ends the program that feeds a pipe, and the end of input may be seen before the signal is. */
    public static final Duration SIGNAL_DELAY = Duration.ofMillis(100);

    private final Console console;
    private final ClientOptions options;
    private final boolean traced;
    private final Thread signalHook = new Thread(this::interrupt, "interrupt");
    private final CountDownLatch interrupted = new CountDownLatch(1);
    private final List<Step> cleanups = new CopyOnWriteArrayList<>();
    private volatile String consequence = "";
    private volatile @Nullable Cairn cairn;
    private volatile boolean failed;

    Session(Console console, ClientOptions options, boolean traced) {
        this.traced = traced;
        this.console = console;
        this.options = options;
        Runtime.getRuntime().addShutdownHook(signalHook);
    }

    public Console console() {
        return console;
    }

    public ClientOptions options() {
        return options;
    }

    /** The connection, which caches nothing. The first call makes it, and must come from the command's own thread. */
    public Cairn cairn() throws IOException {
        Cairn connection = cairn;
        if (connection == null) {
            Optional<LocalCluster> local = LocalCluster.owning(options.credential());
            if (local.isPresent() && !local.get().isRunning()) {
                throw new CairnException(
                        ErrorCode.UNAVAILABLE,
                        "the local cluster in " + local.get().home() + " is not running. Run 'cairn up' to start it.");
            }
            connection = Cairn.connect(options.withCaching(false));
            cairn = connection;
            if (traced) {
                console.note("To see this command's requests, run: cairn trace "
                        + connection.monitor().traceThisClient());
            }
        }
        return connection;
    }

    /** The top of all that the credential reaches: its subtree, or else the root. */
    public CairnPath top() throws IOException {
        return Caller.of(options).subtree();
    }

    /** Runs a step. If it fails, the user is told and the command goes on, unless the next step would fail too. */
    public void attempt(Step step) throws IOException {
        try {
            step.run();
        } catch (IOException e) {
            report(e);
        }
    }

    /** As {@link #attempt}, for a step that has failed already. */
    public void report(IOException failure) throws IOException {
        boolean hopeless = failure instanceof CairnException refusal
                && (refusal.code() == ErrorCode.UNAVAILABLE || refusal.code() == ErrorCode.ENOSPC);
        if (hopeless || interrupted.getCount() == 0) {
            throw failure;
        }
        failed = true;
        console.error(Errors.describe(failure));
    }

    /** Sets what the user is told, after "interrupted", if a signal ends the command. */
    public void ifInterruptedSay(String sentence) {
        consequence = " " + sentence;
    }

    public void ifInterrupted(Step cleanup) {
        cleanups.add(cleanup);
    }

    /** Fails if a signal has come, or comes within this time. */
    public void requireNoSignal(Duration within) throws InterruptedIOException {
        try {
            if (!interrupted.await(within.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new InterruptedIOException("interrupted");
    }

    boolean hasFailed() {
        return failed;
    }

    @Override
    public void close() {
        try {
            Runtime.getRuntime().removeShutdownHook(signalHook);
        } catch (IllegalStateException hookIsRunning) {
            return;
        }
        disconnect();
    }

    private void interrupt() {
        interrupted.countDown();
        console.lastError("interrupted." + consequence);
        for (Step cleanup : cleanups) {
            try {
                cleanup.run();
            } catch (IOException e) {
                console.lastError("cannot clean up " + Errors.describe(e));
            }
        }
        disconnect();
    }

    private void disconnect() {
        Cairn connection = cairn;
        if (connection != null) {
            connection.close();
        }
    }
}
