package io.cairn.protocol.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.protocol.wire.Identity;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class JoinTokenTest {
    private final ClusterKey key = ClusterKey.generate();
    private final List<InetSocketAddress> nodes =
            List.of(Addresses.parse("localhost:7400"), Addresses.parse("[::1]:7401"));
    private final Credential issued =
            key.issue(Identity.newBuilder().setInvitation(-1).build(), nodes);
    private final String text = new JoinToken(issued).text();

    @Test
    void itIsOneWordThatSurvivesBeingWrappedAndShouted() {
        assertThat(text).matches("[a-z0-9]{100,200}");

        String mangled =
                " " + text.substring(0, 60) + "\r\n" + text.substring(60).toUpperCase(Locale.ROOT);
        Credential parsed = JoinToken.parse(mangled).credential();

        assertThat(parsed.cluster()).isEqualTo(key.cluster());
        assertThat(parsed.nodes()).isEqualTo(nodes);
        assertThat(parsed.identity()).isEqualTo(issued.identity());
        assertThat(parsed.secret().bytes()).isEqualTo(issued.secret().bytes());
        assertThat(parsed.tlsOnLoopback()).isTrue();
    }

    @Test
    void everyCutAndEveryWrongCharacterIsNoticed() {
        for (int at = "cairn1x".length(); at < text.length(); at++) {
            String cut = text.substring(0, at);
            String mistyped = cut + (text.charAt(at) == 'a' ? 'b' : 'a') + text.substring(at + 1);
            for (String wrong : List.of(cut, mistyped)) {
                assertThatThrownBy(() -> JoinToken.parse(wrong)).hasMessageContaining("cut short or mistyped");
            }
        }
    }

    @Test
    void otherTextAndOtherFormatsAreRefusedByName() {
        assertThatThrownBy(() -> JoinToken.parse("node1:7400")).hasMessageContaining("not a join token");
        assertThatThrownBy(() -> JoinToken.parse("cairn2" + text.substring(6))).hasMessageContaining("format 2");
    }
}
