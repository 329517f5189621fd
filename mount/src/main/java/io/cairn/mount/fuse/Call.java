package io.cairn.mount.fuse;

import org.jspecify.annotations.Nullable;

/** One request: the node that it is about, who asks, and what becomes of the asker while it is served. */
public final class Call {
    final long unique;
    final int opcode;
    final long receivedAt = System.nanoTime();
    boolean interrupted;
    boolean watched;

    private final long node;
    private final int uid;
    private final int gid;
    private final int thread;
    private @Nullable Runnable undo;

    Call(int opcode, long unique, long node, int uid, int gid, int thread) {
        this.opcode = opcode;
        this.unique = unique;
        this.node = node;
        this.uid = uid;
        this.gid = gid;
        this.thread = thread;
    }

    public long node() {
        return node;
    }

    public int uid() {
        return uid;
    }

    public int gid() {
        return gid;
    }

    /** The asking thread, or 0 if it is the kernel's own or in a namespace that this process cannot see. */
    public int thread() {
        return thread;
    }

    /** Whether the asker has had a signal. Only a call that POSIX lets fail with EINTR should care. */
    public boolean isInterrupted() {
        return interrupted;
    }

    /** Says how to take back what the reply hands over, in case the asker is gone by then. */
    public void ifUnheard(Runnable action) {
        undo = action;
    }

    void unheard() {
        if (undo != null) {
            undo.run();
        }
    }
}
