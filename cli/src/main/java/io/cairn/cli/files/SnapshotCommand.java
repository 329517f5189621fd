package io.cairn.cli.files;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Copy a file or tree as it is at one instant, without copying its data.",
            "The two share their data until either is written. Delete a snapshot with 'cairn rm -r'."
        },
        footer = "cairn snapshot --read-only /data /data-monday")
public final class SnapshotCommand extends Subcommand {
    @Option(names = "--read-only", description = "Refuse every change to the copy, but for deleting it whole")
    private boolean readOnly;

    @Parameters(index = "0", paramLabel = "SOURCE", description = "A file or directory of your own")
    private CairnPath source = CairnPath.ROOT;

    @Parameters(index = "1", paramLabel = "TARGET", description = "The copy's name, which must not exist")
    private CairnPath target = CairnPath.ROOT;

    @Override
    protected void run(Session session) throws IOException {
        Cairn cairn = session.cairn();
        try {
            if (readOnly) {
                cairn.snapshotReadOnly(source, target);
            } else {
                cairn.snapshot(source, target);
            }
        } catch (CairnException e) {
            throw e.code() == ErrorCode.ENOENT && cairn.exists(source) ? Paths.advisingMkdir(target, e) : e;
        }
    }
}
