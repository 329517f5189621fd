package io.cairn.client;

import io.cairn.protocol.wire.Totals;

/**
 * What a file or tree holds. Bytes are the sizes of files, holes included, for one copy.
 *
 * @param files everything but directories; a file with several names counts once, where its first name is
 * @param directories with the top one
 * @param snapshotBytes the part of {@code bytes} that is in files which a snapshot made
 * @param trashBytes what was deleted from the tree, and is still in the trash or open
 * @param trashFiles the same in files and directories
 */
public record Usage(long bytes, long files, long directories, long snapshotBytes, long trashBytes, long trashFiles) {
    public Usage plus(Usage other) {
        return new Usage(
                bytes + other.bytes,
                files + other.files,
                directories + other.directories,
                snapshotBytes + other.snapshotBytes,
                trashBytes + other.trashBytes,
                trashFiles + other.trashFiles);
    }

    static Usage of(Totals totals) {
        return new Usage(
                totals.getBytes(),
                totals.getFiles(),
                totals.getDirectories(),
                totals.getSnapshotBytes(),
                totals.getTrashBytes(),
                totals.getTrashFiles());
    }
}
