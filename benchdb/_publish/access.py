"""Who may read a published site."""

from typing import Literal

# With "identity" the platform checks each visitor before a request reaches the server.
Access = Literal["identity", "password", "public"]

PASSWORD_VARIABLE = "BENCHDB_PASSWORD"

WHO_GETS_IN: dict[Access, str] = {
    "identity": (
        "The server checks nobody itself: it relies on Cloud Run to admit only accounts that may "
        "invoke the service. To browse it, use 'gcloud run services proxy' or turn on IAP."
    ),
    "password": (
        f"Visitors need the password in the server's {PASSWORD_VARIABLE} variable. "
        "While that is not set, the site refuses everyone."
    ),
    "public": "Anyone can read the site and download its database.",
}

VERCEL_ADDRESSES = (
    "Share the project's production domain. Under Vercel's Deployment Protection, the address of "
    "a single deployment also asks for a Vercel login."
)
