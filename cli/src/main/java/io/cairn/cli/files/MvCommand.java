package io.cairn.cli.files;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        customSynopsis = "cairn mv [OPTIONS] SOURCE... TARGET",
        description = {
            "Rename files, or move them into a directory.",
            "Each moves in one step, however large. A file at the target is replaced."
        },
        footer = "cairn mv /inbox/report.pdf /archive/")
public final class MvCommand extends Subcommand {
    @Option(
            names = {"-n", "--no-clobber"},
            description = "Leave a source where it is if its target exists")
    private boolean keep;

    @Option(
            names = {"-f", "--force"},
            description = "Replace without asking, which is the default")
    boolean force;

    @Option(
            names = {"-T", "--no-target-directory"},
            description = "Take TARGET as the new name, even if it is a directory")
    private boolean exact;

    @Parameters(
            paramLabel = "SOURCE... TARGET",
            hideParamSyntax = true,
            description = "What to move, then its new name or directory")
    private List<String> operands = List.of();

    @Override
    protected void run(Session session) throws IOException {
        if (operands.size() < 2 || (exact && operands.size() > 2)) {
            throw wrongUsage("mv needs " + (exact ? "one" : "a") + " source and a target");
        }
        Cairn cairn = session.cairn();
        CairnPath target = Paths.parse(operands.getLast());
        boolean inside = !exact && Paths.isDirectory(cairn, target);
        boolean needsDirectory = operands.size() > 2
                || (operands.getLast().endsWith("/")
                        && !cairn.statLink(Paths.parse(operands.getFirst())).isDirectory());
        if (!inside && needsDirectory) {
            throw Paths.cannot("move into", target, ErrorCode.ENOTDIR, "there is no such directory");
        }
        Set<CairnPath> filled = new HashSet<>();
        for (String operand : operands.subList(0, operands.size() - 1)) {
            CairnPath from = Paths.parse(operand);
            CairnPath to = inside ? target.resolve(from.nameBytes()) : target;
            session.attempt(() -> {
                if (filled.contains(to)) {
                    throw Paths.cannot("move", from, ErrorCode.EEXIST, "another source has just taken its name");
                }
                move(cairn, from, to);
                filled.add(to);
            });
        }
    }

    private void move(Cairn cairn, CairnPath from, CairnPath to) throws IOException {
        if (!keep) {
            cairn.rename(from, to);
            return;
        }
        try {
            cairn.renameWithoutReplacing(from, to);
        } catch (CairnException e) {
            if (e.code() != ErrorCode.EEXIST) {
                throw e;
            }
        }
    }
}
