package io.cairn.cli;

import static java.util.Objects.requireNonNullElse;

import io.cairn.cli.command.GlobalOptions;
import io.cairn.cli.command.Paths;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Units;
import io.cairn.cli.os.LocalPaths;
import io.cairn.cli.os.ThisProcess;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** The {@code cairn} command. */
public final class Main {
    private Main() {}

    public static void main(String... arguments) throws IOException {
        System.exit(run(ThisProcess.lastArguments(arguments.length)));
    }

    /** Runs one command line, and gives its exit status. */
    static int run(List<String> typed) {
        List<String> arguments = withWordsAsOptions(typed);
        Console console = new Console();
        if (arguments.contains("")) {
            // It is usually an unset variable, and must not be taken for the root or the working directory.
            console.error("an argument is empty");
            return ExitCode.USAGE;
        }
        CommandLine cairn = parser(console, commandsFor(arguments))
                .setExecutionStrategy(parsed -> execute(parsed, console))
                .setParameterExceptionHandler((mistake, _) -> refuse(mistake, arguments, console))
                .setExecutionExceptionHandler((failure, _, _) -> Failures.explain(failure, console));
        int status = cairn.execute(arguments.toArray(String[]::new));
        try {
            console.flush();
            return status;
        } catch (Console.OutputFailure e) {
            return status == ExitCode.OK ? Failures.explain(e, console) : status;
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

    /** People also type 'cairn help put' and 'cairn version'. */
    private static List<String> withWordsAsOptions(List<String> typed) {
        List<String> arguments = new ArrayList<>(typed);
        if (!arguments.isEmpty() && List.of("help", "version").contains(arguments.getFirst())) {
            arguments.add("--" + arguments.removeFirst());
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
                HelpLayout.of(command).forEach(console::println);
                return ExitCode.OK;
            }
        }
        CommandLine called = parsed.asCommandLineList().getLast();
        if (!called.getSubcommands().isEmpty()) {
            HelpLayout.of(called).forEach(console::note);
            return ExitCode.USAGE;
        }
        return new CommandLine.RunLast().execute(parsed);
    }

    /** Where -h means nothing else, it asks for help. */
    private static int refuse(ParameterException mistake, List<String> arguments, Console console) {
        CommandLine command = mistake.getCommandLine();
        if (arguments.contains("-h") && command.getCommandSpec().findOption('h') == null) {
            HelpLayout.of(command).forEach(console::println);
            return ExitCode.OK;
        }
        return Failures.explain(mistake, console);
    }

    private static Duration duration(String text) {
        try {
            return Units.parseDuration(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
