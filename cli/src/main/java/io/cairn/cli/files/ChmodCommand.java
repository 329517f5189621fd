package io.cairn.cli.files;

import io.cairn.cli.command.Session;
import io.cairn.client.AttributeChange;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

@Command(
        description = "Change permissions.",
        footer = "cairn chmod -R go-w /shared",
        modelTransformer = ChmodCommand.ModesMayStartWithDash.class)
public final class ChmodCommand extends AttributeCommand {
    @Parameters(index = "0", paramLabel = "MODE", description = "Octal, as 644, or symbolic, as u+x,go-w")
    private String mode = "";

    static final class ModesMayStartWithDash implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            command.parser().unmatchedOptionsArePositionalParams(true);
            return command;
        }
    }

    @Override
    protected void run(Session session) throws IOException {
        ModeChange change = parse(() -> ModeChange.parse(mode));
        change(
                session,
                status -> status.isSymbolicLink()
                        ? Optional.empty()
                        : Optional.of(AttributeChange.NONE.mode(change.apply(status.mode(), status.isDirectory()))));
    }
}
