package dev.dunlin.server.tls;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** A private key and the certificates that vouch for it, its own first. */
record Identity(PrivateKey key, List<X509Certificate> chain) {
    static List<X509Certificate> readChain(String pem) throws CertificateException {
        List<X509Certificate> chain = new ArrayList<>();
        for (byte[] block : blocks(pem, "CERTIFICATE")) {
            chain.add(certificate(block));
        }
        return chain;
    }

    static X509Certificate certificate(byte[] encoded) throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(encoded));
    }

    /** The key must be of the same kind as the certificate's. */
    static Identity of(byte[] pkcs8, List<X509Certificate> chain) throws GeneralSecurityException {
        KeyFactory keys = KeyFactory.getInstance(chain.getFirst().getPublicKey().getAlgorithm());
        return new Identity(keys.generatePrivate(new PKCS8EncodedKeySpec(pkcs8)), chain);
    }

    static List<byte[]> blocks(String pem, String label) {
        return Pattern.compile("-----BEGIN " + label + "-----([A-Za-z0-9+/=\\s]*)-----END")
                .matcher(pem)
                .results()
                .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
                .toList();
    }

    static String pem(String label, byte[] encoded) {
        return "-----BEGIN " + label + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(encoded) + "\n-----END " + label
                + "-----\n";
    }

    X509Certificate certificate() {
        return chain.getFirst();
    }

    @Override
    public String toString() {
        return certificate().getSubjectX500Principal().getName();
    }
}
