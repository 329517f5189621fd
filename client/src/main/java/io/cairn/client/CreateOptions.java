package io.cairn.client;

import io.cairn.protocol.wire.CreateFile;
import java.time.Instant;

/** How a file is created, such as {@code CreateOptions.DEFAULT.replacing().mode(0600)}. Immutable. */
public final class CreateOptions {
    /** Mode 0644; fails if the name exists. */
    public static final CreateOptions DEFAULT =
            new CreateOptions(CreateFile.newBuilder().setMode(0644));

    private final CreateFile create;

    private CreateOptions(CreateFile.Builder create) {
        this.create = create.build();
    }

    /** Takes the name from an existing file or link in one step, as a rename does. */
    public CreateOptions replacing() {
        return new CreateOptions(create.toBuilder().setIfExists(CreateFile.IfExists.REPLACE));
    }

    public CreateOptions mode(int mode) {
        return new CreateOptions(create.toBuilder().setMode(mode));
    }

    /** The modification time that the file appears with, instead of the present. */
    public CreateOptions modified(Instant time) {
        return new CreateOptions(create.toBuilder().setMtime(Timestamps.nanosOf(time)));
    }

    CreateFile at(CairnPath path) {
        return create.toBuilder().setLocation(path.location()).build();
    }
}
