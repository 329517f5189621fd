package io.cairn.system.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cairn.cli.os.ThisProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium. Without it the test is skipped, except in CI. */
final class Browser implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final ChromeDriver driver;

    Browser(Path profile) throws IOException {
        Optional<File> chromium = onPath("chromium");
        Optional<File> chromedriver = onPath("chromedriver");
        String missing = "needs chromium and chromedriver on the PATH (Debian: chromium and chromium-driver)";
        assumeTrue((chromium.isPresent() && chromedriver.isPresent()) || "true".equals(System.getenv("CI")), missing);
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.orElseThrow(() -> new AssertionError(missing)))
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync")
                .addArguments("--disable-background-networking", "--disable-component-update")
                .addArguments("--disable-dev-shm-usage", "--window-size=1280,900", "--user-data-dir=" + profile);
        if (ThisProcess.uid() == 0) {
            options.addArguments("--no-sandbox");
        }
        ChromeDriverService service = new ChromeDriverService.Builder()
                .usingDriverExecutable(chromedriver.orElseThrow(() -> new AssertionError(missing)))
                .withTimeout(PATIENCE)
                .build();
        driver = new ChromeDriver(service, options);
    }

    void open(String address) {
        driver.get(address);
    }

    String address() {
        return driver.getCurrentUrl();
    }

    /** Waits until some visible element of this kind has the text in it. */
    void awaitText(String selector, String text) {
        await().atMost(PATIENCE)
                .pollInSameThread()
                .untilAsserted(() -> assertThat(texts(selector)).anyMatch(shown -> shown.contains(text)));
    }

    /** Of the visible elements of this kind, read in one step, as the page changes all the time. */
    List<String> texts(String selector) {
        String script = "return [...document.querySelectorAll(arguments[0])]"
                + ".filter((element) => element.checkVisibility()).map((element) => element.textContent)";
        return ((List<?>) driver.executeScript(script, selector))
                .stream().map(String::valueOf).toList();
    }

    void follow(String link) {
        await().atMost(PATIENCE).pollInSameThread().ignoreExceptions().until(() -> {
            driver.findElement(By.linkText(link)).click();
            return true;
        });
    }

    /** Script errors, and whatever the security policy has blocked, since the last call. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static Optional<File> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .map(Path::toFile)
                .findFirst();
    }
}
