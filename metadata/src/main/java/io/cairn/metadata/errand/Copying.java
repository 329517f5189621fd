package io.cairn.metadata.errand;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.host.Committer;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.snapshot.Copies;
import io.cairn.metadata.state.Unfilled;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits the copying of snapshots, in transactions of its own: in the background, and for tries that need it now. */
public final class Copying {
    private static final Logger LOG = LoggerFactory.getLogger(Copying.class);

    /** Between two steps, so that callers' requests pass first. */
    private static final long PAUSE = Duration.ofMillis(1).toNanos();

    private static final long PAUSE_AFTER_FAILURE = Duration.ofSeconds(10).toNanos();

    private final Copies copies;
    private final Loop loop;
    private final Leadership leadership;
    private final Committer committer;
    private boolean stepping;
    private boolean deposed;

    public Copying(Copies copies, Loop loop, Leadership leadership, Committer committer) {
        this.copies = copies;
        this.loop = loop;
        this.leadership = leadership;
        this.committer = committer;
    }

    /** Returns whether the try should be made again at once. If not, the log has to catch up first. */
    boolean fill(Unfilled wanted) {
        if (deposed || leadership.isCongested()) {
            return false;
        }
        Transaction transaction = leadership.begin();
        copies.fill(transaction, wanted);
        commit(transaction, () -> {});
        finishLinking();
        return true;
    }

    /** Starts the background work, if there is any and it is not under way. */
    public void resume() {
        if (!stepping && !deposed && copies.anyRunning() && !copies.isSpread()) {
            stepping = true;
            loop.after(PAUSE, this::step);
        }
    }

    public void end() {
        deposed = true;
    }

    /** A new leader calls this before it decides anything. */
    public void finishLinking() {
        for (Transaction next = leadership.begin();
                !deposed && copies.continueLinking(next);
                next = leadership.begin()) {
            commit(next, () -> {});
        }
    }

    private void step() {
        if (deposed) {
            return;
        }
        try {
            Transaction transaction = leadership.begin();
            copies.step(transaction);
            commit(transaction, () -> {
                stepping = false;
                resume();
            });
        } catch (RuntimeException e) {
            LOG.error("Copying a snapshot failed; it will be tried again", e);
            loop.after(PAUSE_AFTER_FAILURE, this::step);
        }
        finishLinking();
    }

    private void commit(Transaction transaction, Runnable then) {
        committer.commit(transaction, committed -> {
            deposed |= !committed;
            then.run();
        });
    }
}
