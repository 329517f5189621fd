package io.cairn.cli.policy;

import com.google.gson.JsonObject;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Progress;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.RelayoutProgress;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Says how far existing files have come in following their policy. */
record RelayoutReport(RelayoutProgress progress) {
    /** Waits, with a progress bar on a terminal. */
    static RelayoutReport await(Cairn cairn, CairnPath path, Console console) throws IOException {
        try (Progress bar = new Progress(console, () -> totalBytes(cairn.relayoutProgress(path)))) {
            return new RelayoutReport(cairn.awaitRelayout(path, now -> bar.update(now.bytesDone(), totalBytes(now))));
        }
    }

    /** Adds nothing if every file follows the policy. */
    void addTo(Table table) {
        if (progress.searching() && progress.filesDone() + progress.filesLeft() == 0) {
            table.row("Re-layout:", "looking for files to rewrite, or to move to their shard");
        } else if (progress.isRunning()) {
            table.row(
                    "Re-layout:",
                    "%s of %s done, %s of %s%s"
                            .formatted(
                                    progress.filesDone(),
                                    Units.count(progress.filesDone() + progress.filesLeft(), "file"),
                                    Units.size(progress.bytesDone()),
                                    Units.size(totalBytes(progress)),
                                    progress.searching() ? ", and looking for more" : ""));
        }
        if (progress.waitingFiles() > 0) {
            table.row("To be coded:", Units.count(progress.waitingFiles(), "file") + ", once quiet");
        }
        leftOver().forEach(files -> table.row("Set aside:", files));
    }

    JsonObject toJson() {
        JsonObject json = new JsonObject();
        json.addProperty("running", progress.isRunning());
        json.addProperty("filesLeft", progress.filesLeft());
        json.addProperty("bytesLeft", progress.bytesLeft());
        json.addProperty("filesDone", progress.filesDone());
        json.addProperty("bytesDone", progress.bytesDone());
        json.addProperty("waitingFiles", progress.waitingFiles());
        json.addProperty("sharedFiles", progress.sharedFiles());
        json.addProperty("failedFiles", progress.failedFiles());
        json.addProperty("failure", progress.failure());
        return json;
    }

    void requireComplete() throws CairnException {
        if (!progress.isComplete()) {
            throw new CairnException(
                    ErrorCode.EBUSY,
                    "the policy is set, but some files keep their old layout for now, and follow by themselves when they can: "
                            + String.join("; ", leftOver()));
        }
    }

    private List<String> leftOver() {
        List<String> files = new ArrayList<>();
        if (progress.sharedFiles() > 0) {
            files.add(
                    Units.count(progress.sharedFiles(), "file")
                            + " whose data a snapshot shares, and which would have to be cut anew or made less safe than the snapshot's policy asks");
        }
        if (progress.failedFiles() > 0) {
            files.add(Units.count(progress.failedFiles(), "file") + " that could not be copied (" + progress.failure()
                    + ")");
        }
        return files;
    }

    private static long totalBytes(RelayoutProgress progress) {
        return progress.bytesDone() + progress.bytesLeft();
    }
}
