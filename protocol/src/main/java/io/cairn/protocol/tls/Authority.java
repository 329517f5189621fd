package io.cairn.protocol.tls;

import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Secret;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Signs certificates with the cluster's key. Only nodes load this class, and so only they need Bouncy Castle. */
final class Authority {
    private static final Instant BEGINNING = Instant.parse("2000-01-01T00:00:00Z");
    /** How X.509 says "never". */
    private static final Instant END = Instant.parse("9999-12-31T23:59:59Z");

    private final KeyPair keys;
    private final X500Name name;
    private final X509Certificate certificate;

    /** Each node makes the authority's certificate anew. Their name and key are the same, so any serves for all. */
    Authority(ClusterKey key) throws GeneralSecurityException, IOException {
        this.keys = key.authority();
        this.name = new X500Name("CN=Cairn " + key.cluster());
        this.certificate = sign(draft(name, keys.getPublic(), BEGINNING, END)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
    }

    X509Certificate certificate() {
        return certificate;
    }

    X509Certificate certify(PublicKey node, Collection<String> hosts, Instant from, Instant until)
            throws GeneralSecurityException, IOException {
        GeneralNames names =
                new GeneralNames(hosts.stream().map(Authority::nameOf).toArray(GeneralName[]::new));
        return sign(draft(new X500Name("CN=Cairn node"), node, from, until)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                .addExtension(Extension.subjectAlternativeName, false, names));
    }

    @SuppressWarnings("JavaUtilDate") // The library takes nothing else.
    private X509v3CertificateBuilder draft(X500Name subject, PublicKey key, Instant from, Instant until)
            throws GeneralSecurityException, IOException {
        BigInteger serial = new BigInteger(1, Secret.randomBytes().substring(16).toByteArray());
        JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
        return new JcaX509v3CertificateBuilder(name, serial, Date.from(from), Date.from(until), subject, key)
                .addExtension(Extension.subjectKeyIdentifier, false, identifiers.createSubjectKeyIdentifier(key))
                .addExtension(
                        Extension.authorityKeyIdentifier,
                        false,
                        identifiers.createAuthorityKeyIdentifier(keys.getPublic()));
    }

    private X509Certificate sign(X509v3CertificateBuilder draft) throws GeneralSecurityException {
        try {
            return new JcaX509CertificateConverter()
                    .getCertificate(
                            draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
        } catch (OperatorCreationException e) {
            throw new GeneralSecurityException(e);
        }
    }

    private static GeneralName nameOf(String host) {
        byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
        return address == null
                ? new GeneralName(GeneralName.dNSName, host)
                : new GeneralName(GeneralName.iPAddress, NetUtil.bytesToIpAddress(address));
    }
}
