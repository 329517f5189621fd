package io.cairn.cli.user;

import com.google.protobuf.ByteString;
import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Errors;
import io.cairn.client.Accounts;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.FileStatus;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.AddUser;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description = {
            "Add a user, and write the credential to a file that only you can read.",
            "Whoever has that file is the user: pass it on as you would a password."
        },
        footer = "cairn user add analytics --subtree /data --read-only")
final class UserAddCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The user's name")
    private String name = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Where to write the credential (default: NAME.credential)")
    private @Nullable Path output;

    @Option(
            names = "--subtree",
            paramLabel = "PATH",
            description = "The only directory that the user reaches. A missing one is created, and is the user's")
    private CairnPath subtree = CairnPath.ROOT;

    @Option(names = "--read-only", description = "Refuse all changes")
    private boolean readOnly;

    @Option(names = "--trusted", description = "Let it speak for other users, as a shared mount must")
    private boolean trusted;

    @Option(names = "--admin", description = "Make it an administrator, who may do everything")
    private boolean administrator;

    @Option(
            names = "--uid",
            paramLabel = "USER",
            description = "Who owns its files (default: this machine's user NAME, or else a new number)")
    private @Nullable String uid;

    @Option(
            names = "--gid",
            paramLabel = "GROUP",
            description = "Its files' group (default: this machine's group NAME, or else the user's number)")
    private @Nullable String gid;

    @Option(names = "--groups", paramLabel = "GROUP", split = ",", description = "Further groups that it is in")
    private List<String> groups = List.of();

    @Override
    protected void run(Session session) throws IOException {
        if (administrator && (readOnly || !subtree.isRoot())) {
            throw wrongUsage("an administrator could lift any limit, so --admin goes with no --subtree or --read-only");
        }
        AddUser.Builder user = describeUser();
        Path file = output != null ? output : Path.of(name.replace('/', '_') + ".credential");
        requireWritable(file);
        Cairn cairn = session.cairn();
        boolean createsSubtree = !readOnly && !cairn.exists(subtree);
        Credential credential = createsSubtree ? addWithNewSubtree(cairn, user) : add(cairn, user);
        try {
            credential.save(file);
        } catch (IOException e) {
            throw new IOException(
                    "%s was added, but the credential is lost: %s. Revoke the user, and add it again."
                            .formatted(name, Errors.describe(e)),
                    e);
        }
        Identity added = Identity.parseFrom(credential.identity());
        session.console()
                .println("Added %s, with uid %s and gid %s. The credential is in %s."
                        .formatted(
                                name,
                                Integer.toUnsignedString(added.getUid()),
                                Integer.toUnsignedString(added.getGid()),
                                file));
        if (createsSubtree) {
            cairn.setAttributes(
                    subtree, AttributeChange.NONE.uid(added.getUid()).gid(added.getGid()));
            session.console().println("Created %s, which %s owns.".formatted(Paths.text(subtree), name));
        } else if (!subtree.isRoot()
                && !readOnly
                && !trusted
                && cairn.stat(subtree).uid() != added.getUid()) {
            session.console()
                    .println("To give %s the subtree: cairn chown %s %s"
                            .formatted(name, Integer.toUnsignedString(added.getUid()), Paths.text(subtree)));
        }
    }

    private Credential addWithNewSubtree(Cairn cairn, AddUser.Builder user) throws IOException {
        cairn.createDirectories(subtree.parent().orElseThrow());
        cairn.createDirectory(subtree);
        try {
            return add(cairn, user);
        } catch (CairnException e) {
            // After a time-out the user may exist, and needs the directory.
            if (e.code() != ErrorCode.UNAVAILABLE) {
                cairn.delete(subtree);
            }
            throw e;
        }
    }

    private Credential add(Cairn cairn, AddUser.Builder user) throws IOException {
        FileStatus directory = cairn.stat(subtree);
        if (!directory.isDirectory()) {
            throw Paths.cannot("confine a user to", subtree, ErrorCode.ENOTDIR, "not a directory");
        }
        if (directory.inode() != Defaults.ROOT_INODE) {
            user.getIdentityBuilder()
                    .setSubtree(ByteString.copyFrom(subtree.toBytes()))
                    .setSubtreeInode(directory.inode());
        }
        return cairn.users().add(user.build());
    }

    private AddUser.Builder describeUser() {
        OptionalInt user = numberOf(Accounts.USERS, uid, "user");
        OptionalInt group = numberOf(Accounts.GROUPS, gid, "group");
        Identity.Builder identity = Identity.newBuilder()
                .setName(name)
                .setUid(user.orElse(0))
                .setGid(group.orElse(0))
                .setAdministrator(administrator)
                .setReadOnly(readOnly)
                .setTrusted(trusted);
        groups.forEach(each ->
                identity.addGroups(numberOf(Accounts.GROUPS, each, "group").orElseThrow()));
        return AddUser.newBuilder()
                .setIdentity(identity)
                .setNeedsUid(user.isEmpty())
                .setNeedsGid(group.isEmpty());
    }

    /** The account that was given, which must exist, or else any that has the user's name. */
    private OptionalInt numberOf(Accounts accounts, @Nullable String given, String kind) {
        OptionalInt number = accounts.numberOf(given != null ? given : name);
        if (given != null && number.isEmpty()) {
            throw wrongUsage("this machine has no %s named '%s'. Give a number.".formatted(kind, given));
        }
        return number;
    }

    private static void requireWritable(Path file) throws IOException {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(file + " exists, so no user was added. Remove it, or name another with --output.");
        }
        Path directory = file.toAbsolutePath().getParent();
        if (directory == null || !Files.isDirectory(directory) || !Files.isWritable(directory)) {
            throw new IOException("cannot write " + file + ", so no user was added. Name another with --output.");
        }
    }
}
