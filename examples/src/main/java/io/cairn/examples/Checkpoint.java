package io.cairn.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.util.List;

/**
 * A job whose state is a directory of files. After each step it takes a snapshot, which copies no data. Kill it at any
 * moment: the next run goes on from the last snapshot, where all the files agree.
 *
 * <pre>examples/run Checkpoint /job</pre>
 */
public final class Checkpoint {
    private static final int STEPS = 10;
    private static final List<String> SHARDS = List.of("left", "right");

    private Checkpoint() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 1) {
            System.err.println("Usage: Checkpoint DIRECTORY");
            System.exit(2);
        }
        CairnPath work = CairnPath.of(arguments[0]).resolve("work-in-progress");
        CairnPath checkpoints = CairnPath.of(arguments[0]).resolve("checkpoints");
        try (Cairn cairn = Cairn.connect()) {
            for (int step = restore(cairn, checkpoints, work) + 1; step <= STEPS; step++) {
                for (String shard : SHARDS) {
                    try (CairnFile file = cairn.open(work.resolve(shard), Access.CREATE)) {
                        file.append(UTF_8.encode("step " + step + "\n"));
                    }
                }
                cairn.snapshotReadOnly(work, checkpoints.resolve(Integer.toString(step)));
                System.out.println("Saved step " + step);
            }
        }
    }

    /** Makes the work directory a writable copy of the last checkpoint, and gives its step. */
    private static int restore(Cairn cairn, CairnPath checkpoints, CairnPath work) throws IOException {
        cairn.createDirectories(checkpoints);
        int last = cairn.list(checkpoints).toList().stream()
                .mapToInt(entry -> Integer.parseInt(entry.path().name()))
                .max()
                .orElse(0);
        if (cairn.exists(work)) {
            cairn.deleteTree(work);
        }
        if (last == 0) {
            cairn.createDirectory(work);
        } else {
            cairn.snapshot(checkpoints.resolve(Integer.toString(last)), work);
            System.out.println("Restored step " + last);
        }
        return last;
    }
}
