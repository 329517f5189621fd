package io.cairn.client.nio;

import io.cairn.client.Accounts;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.attribute.UserPrincipalNotFoundException;

/** Users and groups, which are numbers in Cairn and have this machine's names. */
final class Principals extends UserPrincipalLookupService {
    record User(int uid) implements UserPrincipal {
        @Override
        public String getName() {
            return Accounts.USERS.nameOf(uid);
        }

        @Override
        public String toString() {
            return getName();
        }
    }

    record Group(int gid) implements GroupPrincipal {
        @Override
        public String getName() {
            return Accounts.GROUPS.nameOf(gid);
        }

        @Override
        public String toString() {
            return getName();
        }
    }

    /** A principal of another file system counts by its name. */
    static int uidOf(UserPrincipal user) throws UserPrincipalNotFoundException {
        return user instanceof User ours ? ours.uid() : numberOf(Accounts.USERS, user.getName());
    }

    static int gidOf(GroupPrincipal group) throws UserPrincipalNotFoundException {
        return group instanceof Group ours ? ours.gid() : numberOf(Accounts.GROUPS, group.getName());
    }

    @Override
    public UserPrincipal lookupPrincipalByName(String name) throws UserPrincipalNotFoundException {
        return new User(numberOf(Accounts.USERS, name));
    }

    @Override
    public GroupPrincipal lookupPrincipalByGroupName(String name) throws UserPrincipalNotFoundException {
        return new Group(numberOf(Accounts.GROUPS, name));
    }

    private static int numberOf(Accounts accounts, String name) throws UserPrincipalNotFoundException {
        return accounts.numberOf(name).orElseThrow(() -> new UserPrincipalNotFoundException(name));
    }
}
