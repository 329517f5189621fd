package io.cairn.protocol.watch;

import io.netty.util.concurrent.EventExecutor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The recorders of one node's units. Any thread may use this. */
public final class Recorders {
    private final List<Recorder> recorders = new CopyOnWriteArrayList<>();

    /** The recorder is dropped once it is closed, or its loop has stopped. */
    public Recorder open(String unit, EventExecutor loop) {
        Recorder recorder = new Recorder(unit, loop);
        recorders.add(recorder);
        return recorder;
    }

    public List<Recorder> all() {
        recorders.removeIf(Recorder::isClosed);
        return List.copyOf(recorders);
    }
}
