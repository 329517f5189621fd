package io.cairn.cli.copy;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.Cairn;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Print files.", footer = "cairn cat /logs/app.log | grep ERROR")
public final class CatCommand extends Subcommand {
    @Parameters(paramLabel = "PATH", arity = "1..*", description = "The files, in order")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        print(session, paths);
    }

    static void print(Session session, List<CairnPath> paths) throws IOException {
        Cairn cairn = session.cairn();
        ByteBuffer piece = ByteBuffer.allocateDirect(CopyOptions.PIECE_BYTES);
        for (CairnPath path : paths) {
            session.attempt(() -> {
                try (CairnInputStream in = cairn.read(path)) {
                    while (in.read(piece.clear()) >= 0) {
                        session.console().write(piece.flip());
                    }
                }
            });
        }
    }
}
