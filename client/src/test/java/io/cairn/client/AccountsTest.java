package io.cairn.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AccountsTest {
    @Test
    void accountsAreFoundByNameAndByNumber() {
        assertThat(Accounts.USERS.numberOf("root")).hasValue(0);
        assertThat(Accounts.GROUPS.nameOf(0)).isEqualTo("root");
        assertThat(Accounts.USERS.numberOf("4000000000")).hasValue((int) 4_000_000_000L);
        assertThat(Accounts.USERS.nameOf((int) 4_000_000_000L)).isEqualTo("4000000000");
        assertThat(Accounts.GROUPS.numberOf("no such group")).isEmpty();
    }
}
