package io.cairn.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cairn.cli.command.GlobalOptions;
import io.cairn.cli.command.Paths;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Errors;
import io.cairn.cli.console.Units;
import io.cairn.cli.os.LocalPaths;
import io.cairn.cli.os.ThisProcess;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code cairn} command. */
public final class Main {
    private Main() {}

    public static void main(String... arguments) throws IOException {
        System.exit(run(ThisProcess.lastArguments(arguments.length)));
    }

    /** Runs one command line, and gives its exit status. */
    static int run(List<String> typed) {
        List<String> arguments = withHelpAsOption(typed);
        Console console = new Console();
        if (arguments.contains("")) {
            // It is usually an unset variable, and must not be taken for the root or the working directory.
            console.error("an argument is empty");
            return ExitCode.USAGE;
        }
        CommandLine cairn = parser(console, commandsFor(arguments))
                .setExecutionStrategy(parsed -> execute(parsed, console))
                .setParameterExceptionHandler((mistake, _) -> explain(mistake, console))
                .setExecutionExceptionHandler((failure, _, _) -> explain(failure, console));
        int status = cairn.execute(arguments.toArray(String[]::new));
        try {
            console.flush();
            return status;
        } catch (Console.OutputFailure e) {
            return status == ExitCode.OK ? explain(e, console) : status;
        }
    }

    static CommandLine parser(Console console, List<Commands.Entry> commands) {
        CommandLine cairn = new CommandLine(new GlobalOptions(console));
        commands.forEach(command -> cairn.addSubcommand(command.name(), command.type()));
        return cairn.registerConverter(Duration.class, Main::duration)
                .registerConverter(CairnPath.class, Paths::parse)
                .registerConverter(Path.class, LocalPaths::of)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true);
    }

    private static List<String> withHelpAsOption(List<String> typed) {
        List<String> arguments = new ArrayList<>(typed);
        if (!arguments.isEmpty() && List.of("help", "-h").contains(arguments.getFirst())) {
            arguments.removeFirst();
            arguments.add("--help");
        }
        return arguments;
    }

    /** Reading a command's annotations takes milliseconds, so only those of the one that is called for are read. */
    private static List<Commands.Entry> commandsFor(List<String> arguments) {
        int index = 0;
        while (index < arguments.size() && arguments.get(index).matches("--(credential|timeout|trace)(=.*)?")) {
            index += arguments.get(index).matches(".*=.*|--trace") ? 1 : 2;
        }
        for (Commands.Entry command : Commands.ALL) {
            if (index < arguments.size() && command.name().equals(arguments.get(index))) {
                return List.of(command);
            }
        }
        return Commands.ALL;
    }

    private static int execute(ParseResult parsed, Console console) {
        CommandLine cairn = parsed.commandSpec().commandLine();
        if (cairn.isVersionHelpRequested()) {
            String version = Main.class.getPackage().getImplementationVersion();
            console.println("cairn " + requireNonNullElse(version, "(not packaged)"));
            return ExitCode.OK;
        }
        for (CommandLine command : parsed.asCommandLineList()) {
            if (command.isUsageHelpRequested()) {
                helpOf(command, cairn).forEach(console::println);
                return ExitCode.OK;
            }
        }
        if (!parsed.hasSubcommand()) {
            helpOf(cairn, cairn).forEach(console::note);
            return ExitCode.USAGE;
        }
        return new CommandLine.RunLast().execute(parsed);
    }

    private static List<String> helpOf(CommandLine command, CommandLine cairn) {
        HelpLayout.apply(cairn);
        return command.getUsageMessage(CommandLine.Help.Ansi.OFF).lines().toList();
    }

    private static int explain(Exception failure, Console console) {
        switch (failure) {
            case ParameterException mistake -> {
                console.error(describe(mistake));
                console.note(
                        "Run '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help' for usage.");
                return ExitCode.USAGE;
            }
            case Console.OutputFailure output -> {
                if (output.isBrokenPipe()) {
                    return ExitCode.OK;
                }
                console.error("cannot write to standard output: " + output.getMessage());
            }
            case IOException e -> console.error(Errors.describe(e));
            case UncheckedIOException e -> console.error(Errors.describe(requireNonNull(e.getCause())));
            default -> console.error("internal error: " + failure + ". This is a bug in Cairn; please report it.");
        }
        return ExitCode.SOFTWARE;
    }

    private static String describe(ParameterException mistake) {
        if (mistake instanceof UnmatchedArgumentException unknown
                && !unknown.isUnknownOption()
                && unknown.getCommandLine().getParent() == null) {
            List<String> similar = unknown.getSuggestions();
            return "'" + unknown.getUnmatched().getFirst() + "' is not a command."
                    + (similar.isEmpty() ? "" : " Did you mean '" + similar.getFirst() + "'?");
        }
        String message = String.valueOf(mistake.getMessage());
        return Character.toLowerCase(message.charAt(0))
                + message.substring(1).replaceFirst("positional parameter at index \\S+ \\((\\S+)\\)", "$1");
    }

    private static Duration duration(String text) {
        try {
            return Units.parseDuration(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
