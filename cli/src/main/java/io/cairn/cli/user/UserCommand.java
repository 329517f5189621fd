package io.cairn.cli.user;

import picocli.CommandLine.Command;

@Command(
        description = {"Add, list and revoke users.", "A user is a credential file. Only an administrator may do this."
        },
        footer = "cairn user add alice --subtree /home/alice",
        subcommands = {UserAddCommand.class, UserLsCommand.class, UserRevokeCommand.class})
public final class UserCommand {}
