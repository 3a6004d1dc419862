use std::time::Duration;

use anyhow::{Result, anyhow};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::OciDistributionError::{
    AuthenticationFailure, ServerError, UnauthorizedError,
};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use xdscope_console::output;

use super::exit::Status;
use crate::deploy::image::{self, Image, MANIFEST_TYPE, blob_digest};
use crate::deploy::module;

const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
#[command(
    after_help = "Credentials come from the docker config: run `docker login REGISTRY` first."
)]
pub struct Args {
    /// Where to publish, such as oci://registry.example.com/xdscope:0.1.0
    #[arg(value_name = "oci://REF")]
    reference: String,
    /// Talk to the registry without TLS
    #[arg(long)]
    plain_http: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let image = Image::of(module::BYTES)?;
    let digest = image.digest();
    let reference = image::parse_reference(&args.reference, &digest)?;
    let auth = credentials(&reference)?;
    xdscope_console::http::use_ring_for_tls();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let upload = async {
        tokio::time::timeout(TIMEOUT, upload(image, &reference, &auth, args.plain_http)).await?
    };
    runtime.block_on(upload).map_err(|error| {
        let registry = reference.registry();
        let is_unauthorized = matches!(
            error.downcast_ref(),
            Some(
                AuthenticationFailure(_)
                    | UnauthorizedError { .. }
                    | ServerError { code: 401 | 403, .. }
            )
        );
        let next = if is_unauthorized {
            format!("run `docker login {registry}` with an account that may push")
        } else if args.plain_http {
            "check the registry's address, and that it is running".to_owned()
        } else {
            "check the registry's address; if it has no TLS, add --plain-http".to_owned()
        };
        anyhow!("cannot push to {registry}: {error:#}; {next}")
    })?;
    let pinned = args.reference.split('@').next().unwrap_or_default();
    output::print(format!("{pinned}@sha256:{digest}\n"))?;
    Ok(Status::Fine)
}

async fn upload(
    image: Image,
    reference: &Reference,
    auth: &RegistryAuth,
    plain_http: bool,
) -> Result<()> {
    let client = Client::try_from(ClientConfig {
        protocol: if plain_http { ClientProtocol::Http } else { ClientProtocol::Https },
        connect_timeout: Some(Duration::from_secs(10)),
        use_monolithic_push: true,
        ..ClientConfig::default()
    })?;
    client.auth(reference, auth, RegistryOperation::Push).await?;
    for blob in [image.layer, image.config] {
        let digest = blob_digest(&blob);
        client.push_blob(reference, blob, &digest).await?;
    }
    // Raw, because the digest that `manifest` pins is that of these exact bytes.
    client.push_manifest_raw(reference, image.manifest, MANIFEST_TYPE.parse()?).await?;
    Ok(())
}

fn credentials(reference: &Reference) -> Result<RegistryAuth> {
    use CredentialRetrievalError::{
        ConfigNotFound, ConfigReadError, HelperFailure, NoCredentialConfigured,
    };
    let registry = reference.resolve_registry();
    let server =
        if registry == "index.docker.io" { "https://index.docker.io/v1/" } else { registry };
    match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(RegistryAuth::Basic(user, password))
        }
        // Registries that issue identity tokens take them as the password of this user.
        Ok(DockerCredential::IdentityToken(token)) => {
            Ok(RegistryAuth::Basic("00000000-0000-0000-0000-000000000000".to_owned(), token))
        }
        // The registry may need none; if it does, its refusal says to log in.
        Err(ConfigNotFound | ConfigReadError | NoCredentialConfigured | HelperFailure { .. }) => {
            Ok(RegistryAuth::Anonymous)
        }
        Err(error) => Err(anyhow!(
            "cannot read the docker credentials for {registry}: {error}; run `docker login {registry}`"
        )),
    }
}
