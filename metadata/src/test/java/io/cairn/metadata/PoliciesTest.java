package io.cairn.metadata;

import org.junit.jupiter.api.Test;

class PoliciesTest {

    @Test
    void eachFieldComesFromTheNearestDirectoryThatSetsIt() {
        Scenario.of("""
                mkdir-p /a/b/c
                create /a/b/c/old
                policy /a/b/c                                    => policy=67108864/67108864x1
                set-policy /a object_size: 1048576
                set-policy /a/b stripe { unit: 262144 count: 4 } => policy=1048576/262144x4
                create /a/b/c/f                                  => layout=1048576/262144x4
                policy /a/b/c/old                                => policy=67108864/67108864x1
                set-policy /a object_size: 393216
                policy /a/b/c                                    => policy=393216/131072x4
                set-policy /a/b/c stripe { count: 1 }
                create /a/b/c/g                                  => layout=393216/0x0
                """);
    }

    @Test
    void aPolicyMustBeValidAndItsDirectorysOwners() {
        Scenario.of("""
                create /f
                set-policy / object_size: 1000                        => EINVAL
                set-policy / stripe { unit: 196608 count: 2 }         => EINVAL
                set-policy / stripe { unit: 65536 count: 4294967295 } => EINVAL
                set-policy /f object_size: 65536                      => ENOTDIR
                bob> set-policy / object_size: 65536                  => EPERM
                """);
    }

    @Test
    void aNewPolicyRecallsEveryBufferedDirectory() {
        Scenario.shared("""
                alice> mkdir /d/a want_buffer: true => buffers=67108864/0x0
                set-policy / object_size: 65536     => waits
                alice> heard                        => recalls=$/d/a:NONE
                bob> mkdir /d/b want_buffer: true   => buffers=none
                alice> surrender $/d/a
                then                                => ok
                wait 1
                bob> mkdir /d/c want_buffer: true   => buffers=65536/0x0
                """);
    }
}
