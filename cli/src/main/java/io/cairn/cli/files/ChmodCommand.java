package io.cairn.cli.files;

import io.cairn.cli.command.Session;
import io.cairn.client.AttributeChange;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

@Command(
        description = "Change permissions.",
        footer = "cairn chmod -R go-w /shared",
        preprocessor = ChmodCommand.ModeWithDash.class)
public final class ChmodCommand extends AttributeCommand {
    @Parameters(index = "0", paramLabel = "MODE", description = "Octal, as 644, or symbolic, as u+x,go-w")
    private String mode = "";

    /** Without this, a mode such as {@code -w} would be taken for an option. */
    static final class ModeWithDash implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // Stack is picocli's choice.
        public boolean preprocess(
                Stack<String> arguments, CommandSpec command, ArgSpec unused, Map<String, Object> info) {
            int next = arguments.size() - 1;
            while (next >= 0 && arguments.get(next).matches("-R|--recursive")) {
                next--;
            }
            if (next >= 0 && arguments.get(next).matches("-[rwxXstugo].*")) {
                // Adding no permission first changes nothing, and hides the dash.
                arguments.set(next, "+" + arguments.get(next));
            }
            return false;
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
