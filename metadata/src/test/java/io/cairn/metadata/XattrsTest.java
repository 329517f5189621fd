package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import java.util.List;
import org.junit.jupiter.api.Test;

class XattrsTest {

    @Test
    void attributesAreSetListedAndRemovedAndGoWithTheirInode() {
        Scenario scenario = Scenario.of("""
                set-policy / trash_seconds: 0
                create /f
                setxattr /f 'user.a' value: '1'                      => xattrs=true
                setxattr /f 'user.b' value: ''
                setxattr /f 'user.a' value: '2' must_not_exist: true => EEXIST
                setxattr /f 'user.c' value: '2' must_exist: true     => ENODATA
                setxattr /f 'user.a' value: '3' must_exist: true
                getxattr /f user.a                                   => values=3
                listxattr /f                                         => values=user.b,user.a
                setxattr /f 'user.a'
                setxattr /f 'user.a'                                 => ENODATA
                setxattr /f 'user.b'                                 => xattrs=false
                setxattr /f 'user.z' value: '1'
                unlink /f
                """);

        assertThat(List.of(Tables.XATTRS)).allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void namesValuesAndTheirSumAreBounded() {
        Scenario.of("""
                create /f
                setxattr /f '' value: '1'                        => ERANGE
                setxattr /f 'user.{n*251}' value: '1'            => ERANGE
                setxattr /f 'user.' value: '1'                   => EINVAL
                setxattr /f 'system.posix_acl_access' value: '1' => EOPNOTSUPP
                setxattr /f 'user.a' value: '{v*65537}'          => E2BIG
                setxattr /f 'user.a' value: '{v*65536}'
                setxattr /f 'user.b' value: '{v*65536}'          => ENOSPC
                """);
    }

    @Test
    void eachNamespaceHasItsOwnPermissions() {
        Scenario.of("""
                create /f mode: 0602
                mkdir /tmp mode: 01777
                mknod /p FIFO
                setxattr /f 'trusted.a' value: '1'
                setxattr /f 'security.capability' value: '2'
                bob> setxattr /f 'user.a' value: '3'
                bob> getxattr /f user.a                  => EACCES
                bob> getxattr /f trusted.a               => ENODATA
                bob> getxattr /f security.capability     => values=2
                bob> setxattr /f 'security.b' value: '1' => EPERM
                bob> setxattr /tmp 'user.a' value: '1'   => EPERM
                setxattr /p 'user.a' value: '1'          => EPERM
                bob> listxattr /f                        => values=security.capability,user.a
                bob> truncate /f 1
                listxattr /f                             => values=trusted.a,user.a
                """);
    }
}
