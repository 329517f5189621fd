package io.cairn.storage.store.disk;

import java.io.IOException;
import java.nio.file.Path;

/** A disk cannot be opened, because something that had been synced is no longer as it was. */
final class DamagedDiskException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedDiskException(Path file, String finding) {
        super(file + " is damaged: " + finding + ". The disk cannot be used, and nothing on it was changed. "
                + "Check the device; if other nodes hold copies of its data, replace it with an empty directory.");
    }
}
