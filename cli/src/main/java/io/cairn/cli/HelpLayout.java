package io.cairn.cli;

import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST;

import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The look of the help: commands grouped by task, and each command's footer shown as its example. */
final class HelpLayout {
    private static final int WIDTH = 100;

    private HelpLayout() {}

    static List<String> of(CommandLine command) {
        apply(command.getCommandSpec().root().commandLine());
        return command.getUsageMessage(Help.Ansi.OFF).lines().toList();
    }

    private static void apply(CommandLine cairn) {
        withAllBelow(cairn)
                .forEach(command -> usageOf(command)
                        .width(WIDTH)
                        .longOptionsMaxWidth(24)
                        .abbreviateSynopsis(true)
                        .sortOptions(false)
                        .parameterListHeading("%n")
                        .optionListHeading("%nOptions:%n")
                        .commandListHeading("%nCommands:%n")
                        .footerHeading("%nExample: "));
        usageOf(cairn)
                .commandListHeading("")
                .synopsisSubcommandLabel("COMMAND")
                .footer("cairn up && cairn put README.md / && cairn ls -l /", "Run 'cairn COMMAND --help' for more.")
                .sectionMap()
                .put(SECTION_KEY_COMMAND_LIST, HelpLayout::commandsByTask);
    }

    private static Stream<CommandLine> withAllBelow(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpLayout::withAllBelow));
    }

    private static String commandsByTask(Help help) {
        StringBuilder text = new StringBuilder();
        List<String> headings =
                Commands.ALL.stream().map(Commands.Entry::heading).distinct().toList();
        for (String heading : headings) {
            text.append('\n').append(heading).append(":\n");
            for (Commands.Entry entry : Commands.ALL) {
                CommandLine command = help.commandSpec().subcommands().get(entry.name());
                if (command != null && entry.heading().equals(heading)) {
                    text.append("  %-12s%s\n"
                            .formatted(entry.name(), usageOf(command).description()[0]));
                }
            }
        }
        return text.toString();
    }

    private static UsageMessageSpec usageOf(CommandLine command) {
        return command.getCommandSpec().usageMessage();
    }
}
